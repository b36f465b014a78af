# SPDX-License-Identifier: GPL-2.0
#
# Style checks on all code; warnings as errors and sparse on the product alone.
# `make lint-style FILES='lib/*.c'` and `make format FILES=...` look at some files only.

FILES ?= $(shell find .ci examples include lib module packaging tests tools -type f 2>/dev/null)
C_FILES = $(filter %.c %.h,$(wildcard $(FILES)))
SHELL_FILES = $(shell grep -lE '^#(!/.*sh$$| shellcheck shell=)' /dev/null $(wildcard $(FILES)))

LINT_KERNEL := 6.12
CHECKPATCH = $(shell tests/vm/kernel --checkpatch)
# These rules ask for helpers and macros that exist in the kernel alone.
CHECKPATCH_USER := --ignore PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,VOLATILE,SSCANF_TO_KSTRTO
CHECKPATCH_USER += --ignore STRCPY,STRNCPY,STRLCPY,PREFER_FALLTHROUGH,CONSIDER_KSTRTO,ARRAY_SIZE
CHECKPATCH_USER += --ignore NON_OCTAL_PERMISSIONS,SYMBOLIC_PERMS,USE_NEGATIVE_ERRNO,ENOSYS
# Tables are built from macros of initializers, which can have no parentheses; messages are
# sentences longer than a line; and the public header must not depend on the C dialect.
CHECKPATCH_USER += --ignore COMPLEX_MACRO,SPLIT_STRING,INLINE
KERNEL_C_FILES = $(filter-out module/x86/events/%,$(filter module/% include/%,$(C_FILES)))
checkpatch = echo $(1) | xargs -r -n 8 -P $(shell nproc) $(CHECKPATCH) --no-tree --terse --no-summary \
	--show-types --max-line-length=100 --ignore SPDX_LICENSE_TAG $(2) --file

# sparse does not know gcc's x86 built-ins or the array parameter in <regex.h>, and gcc's <cpuid.h>
# passes 0 for a pointer.
SPARSE_FLAGS := -Wsparse-error -Wno-non-pointer-null -D'__builtin_ia32_rdtsc()=0ULL' \
	-D'__builtin_ia32_rdpmc(counter)=(0ULL + (counter))' -D'__builtin_ia32_lfence()=' \
	-D__STDC_NO_VLA__ -D__noplt__=

.PHONY: format lint lint-style lint-format lint-shell lint-checkpatch lint-user lint-module lint-layers
format: ## reformat the C code
	@echo $(C_FILES) | xargs -r clang-format -i

lint: lint-style lint-user lint-module lint-layers ## style, -Werror, sparse and the layers

lint-style: lint-format lint-shell lint-checkpatch

lint-format:
	@echo '  LINT    SPDX lines'
	@! echo $(C_FILES) $(SHELL_FILES) | xargs -r grep -L SPDX-License-Identifier: | \
		sed 's/$$/: no SPDX line/' | grep .
	@echo '  LINT    clang-format'
	@echo $(C_FILES) | xargs -r clang-format --dry-run --Werror

lint-shell:
	@echo '  LINT    shellcheck'
	@echo $(SHELL_FILES) | xargs -r shellcheck --external-sources --source-path=SCRIPTDIR

lint-checkpatch:
	@echo '  LINT    checkpatch'
	@$(call checkpatch,$(KERNEL_C_FILES))
	@$(call checkpatch,$(filter-out $(KERNEL_C_FILES),$(C_FILES)),$(CHECKPATCH_USER))

lint-user:
	@echo '  LINT    user space: -Werror with and without libpfm4, sparse'
	@$(MAKE) -s user BUILD=build/lint WERROR=1
	@$(MAKE) -s user BUILD=build/lint/no-libpfm WERROR=1 LIBPFM=0
	@echo $(USER_SRCS) $(REGIONS_SRCS) | CHECK=sparse xargs -r -n 1 cgcc -no-compile $(SPARSE_FLAGS) \
		$(BASE_CPPFLAGS) -std=gnu11 -Imodule/x86/events -Itools $(JSON_CFLAGS)

lint-module:
	@echo '  LINT    module: W=1, -Werror, sparse'
	@$(MAKE) -s module BUILD=build/lint KERNEL=$(LINT_KERNEL) WERROR=1 W=1 C=2 CF=-Wsparse-error

lint-layers: lint-user lint-module
	@echo '  LINT    layers'
	@tests/layers build/lint/module/$$(cat "$$(tests/vm/kernel --dir $(LINT_KERNEL))/release")/module \
		$(patsubst $(BUILD)/%,build/lint/%,$(LIB_OBJECTS) $(REGIONS_OBJECTS))
