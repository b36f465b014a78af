# SPDX-License-Identifier: GPL-2.0
#
# Settings and compiler flags. CC, CFLAGS, CPPFLAGS and LDFLAGS are the caller's to set.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

VERSION := $(file <VERSION)
SONAME := libperfctr.so.1
BUILD := build

# USERLAND=i386 or musl builds for that 32-bit user space of the rig, in build/i386 or build/musl.
ifneq ($(USERLAND),)
USERLAND_DIR := $(shell tests/vm/userland $(USERLAND))
ifneq ($(.SHELLSTATUS),0)
$(error the rig cannot provide the user space '$(USERLAND)')
endif
BUILD := build/$(USERLAND)
CC := $(USERLAND_DIR)/cc
PKG_CONFIG := $(USERLAND_DIR)/pkg-config
CFLAGS ?= -O2
LIBPFM ?= $(if $(filter musl,$(USERLAND)),0,1)
endif

LIBPFM ?= 1
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

# Lets a program find the library both in build/ and under any PREFIX. Packages set it empty.
RPATH ?= -Wl,-rpath,'$$ORIGIN/../lib'

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wundef
BASE_CFLAGS := -std=gnu11 -pthread -Wall -Wextra
BASE_CPPFLAGS := -D_GNU_SOURCE -DPERFCTR_VERSION='"$(VERSION)"' -Iinclude/uapi -Ilib

# A 32-bit program must ask for files of 2 GiB and more, and for dates after 2038.
FOR_I386 := $(filter __i386__,$(shell $(CC) $(CFLAGS) -dM -E - </dev/null))
ifneq ($(FOR_I386),)
BASE_CPPFLAGS += -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
endif

ifeq ($(WERROR),1)
WARNINGS += -Werror
endif

ifneq ($(LIBPFM),0)
BASE_CPPFLAGS += -DHAVE_LIBPFM
PFM_LIBS := -lpfm
endif

JSON_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags json-c))
JSON_LIBS = $(shell $(PKG_CONFIG) --libs json-c)
ELF_LIBS = $(shell $(PKG_CONFIG) --libs libelf)
ZSTD_LIBS = $(shell $(PKG_CONFIG) --libs libzstd)
CHECK_LIBS = $(shell $(PKG_CONFIG) --libs check)

# $(call say,VERB) starts a recipe line: it prints one short line, or with V=1 the command itself.
ifeq ($(V),1)
say = @mkdir -p $(@D); set -x;
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = @mkdir -p $(@D);
else
say = @mkdir -p $(@D); printf '  %-7s %s\n' $(1) $@;
endif

# Objects depend on this file, which changes only when the flags do.
FLAGS_FILE := $(BUILD)/flags
FLAGS := $(strip $(CC) $(BASE_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) $(RPATH))

.PHONY: FORCE
ifneq ($(FLAGS),$(file <$(FLAGS_FILE)))
$(FLAGS_FILE): FORCE
endif
$(FLAGS_FILE): | $(BUILD)
	$(file >$@,$(FLAGS))

$(BUILD):
	@mkdir -p $@
