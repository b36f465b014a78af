# SPDX-License-Identifier: GPL-2.0
#
# The library, the command and the examples.

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# The library from the ground up: a file may use only what the files before it define.
LIB_SRCS := $(patsubst %.o,module/%.c,$(filter x86/events/%.o,$(file <module/Kbuild)))
LIB_SRCS += $(patsubst %,lib/%.c,error device)
LIB_SRCS += $(patsubst %,lib/names/%.c,span nearest cpu_type symbols topdown parser modifiers \
	vendor_name data_folder table_text table_file imported libpfm corrections)
LIB_SRCS += $(sort $(wildcard lib/names/builtin/*.c))
LIB_SRCS += $(patsubst %,lib/names/%.c,vendor resolve terms event_list listing)
LIB_SRCS += $(patsubst %,lib/%.c,cpus explain_request explain_rights explain_counters explain \
	owner set cgroups read meter decode ring reader)
LIB_OBJECTS := $(call objects,$(LIB_SRCS))

UNLISTED_SRCS := $(filter-out $(LIB_SRCS),$(wildcard lib/*.c lib/names/*.c module/x86/events/*.c))
$(if $(UNLISTED_SRCS),$(error add $(UNLISTED_SRCS) to LIB_SRCS in mk/user.mk))

TOOL_SRCS := $(wildcard tools/*.c tools/*/*.c)
EXAMPLE_SRCS := $(wildcard examples/*.c)
USER_SRCS := $(LIB_SRCS) $(TOOL_SRCS) $(EXAMPLE_SRCS)

LIB_MAP := lib/libperfctr.map
SHARED_LIB := $(BUILD)/lib/libperfctr.so
STATIC_LIB := $(BUILD)/lib/libperfctr.a
INTERNAL_LIB := $(BUILD)/obj/internal.a
TOOL := $(BUILD)/bin/perfctr
EXAMPLES := $(EXAMPLE_SRCS:%.c=$(BUILD)/%)

LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@

.PHONY: user
user: $(SHARED_LIB) $(STATIC_LIB) $(TOOL) $(EXAMPLES) ## the library, the command and the examples

$(LIB_OBJECTS): PART_CFLAGS = -fPIC -fvisibility=hidden -Imodule/x86/events
$(call objects,$(TOOL_SRCS)): PART_CFLAGS = -Itools $(JSON_CFLAGS)
$(call objects,$(USER_SRCS)): BASE_CFLAGS += $(WARNINGS)

$(BUILD)/obj/%.o: %.c $(FLAGS_FILE)
	$(call say,CC) $(CC) $(BASE_CPPFLAGS) $(CPPFLAGS) $(BASE_CFLAGS) $(PART_CFLAGS) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

$(BUILD)/lib/$(SONAME): $(LIB_OBJECTS) $(LIB_MAP)
	$(call say,LD) $(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--no-undefined \
		-Wl,--version-script=$(LIB_MAP) $(filter %.o,$^) $(PFM_LIBS)

$(BUILD)/lib/libperfctr.so: $(BUILD)/lib/$(SONAME)
	$(call say,LN) ln -sf $(SONAME) $@

# One object with its hidden names made local, so that they can't clash with a program's own. On
# i386 some of them are in section groups, which the linker would drop for the program's copies.
$(BUILD)/obj/libperfctr.o: $(LIB_OBJECTS)
	$(call say,LD) $(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden -R .group $@

$(STATIC_LIB): $(BUILD)/obj/libperfctr.o
	$(call say,AR) $(RM) $@; $(AR) qcs $@ $^

# For the tests, which call hidden functions.
$(INTERNAL_LIB): $(LIB_OBJECTS)
	$(call say,AR) $(RM) $@; $(AR) qcs $@ $^

$(BUILD)/bin/perfctr: $(call objects,$(TOOL_SRCS)) $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ $(JSON_LIBS) $(ELF_LIBS) $(ZSTD_LIBS) -lm

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/%.o $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ -lm

-include $(patsubst %.o,%.d,$(call objects,$(USER_SRCS)))
