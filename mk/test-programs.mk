# SPDX-License-Identifier: GPL-2.0
#
# The test programs, the benchmark and the workloads that they measure.

HARNESS_SRCS := $(wildcard tests/harness/*.c)
UNIT_SRCS := $(wildcard tests/unit/*.c)
SYSTEM_SRCS := $(wildcard tests/system/*.c tests/system/*/*.c)
METRICS_SRCS := $(wildcard tools/metrics/*.c) tools/cores.c tools/pattern.c
BENCH_SRCS := $(wildcard tests/bench/*.c)
TEST_OBJS := $(call objects,$(HARNESS_SRCS) $(UNIT_SRCS) $(SYSTEM_SRCS) $(BENCH_SRCS))

WORKLOAD_LIB_SRCS := $(wildcard tests/workloads/lib*.c)
WORKLOAD_C_SRCS := $(filter-out $(WORKLOAD_LIB_SRCS),$(wildcard tests/workloads/*.c))
WORKLOADS := $(WORKLOAD_LIB_SRCS:%.c=$(BUILD)/%.so) $(WORKLOAD_C_SRCS:%.c=$(BUILD)/%) \
	$(patsubst %.S,$(BUILD)/%,$(wildcard tests/workloads/*.S))

# Not the caller's CFLAGS: tests depend on the shape of this code and of its call chains.
WORKLOAD_CFLAGS := -D_GNU_SOURCE $(BASE_CFLAGS) -O1 -g -fno-omit-frame-pointer -Iinclude/uapi \
	-Itests/harness -MMD -MP

.PHONY: test-programs workloads
workloads: $(WORKLOADS)
test-programs: user workloads $(addprefix $(BUILD)/tests/,unit system bench print-select) ## build the tests; run nothing

$(TEST_OBJS): PART_CFLAGS = -Itests/harness -Itests/system -Itests/workloads -Imodule/x86/events \
	-Itools $(JSON_CFLAGS)

$(BUILD)/tests/unit: $(call objects,$(UNIT_SRCS) $(HARNESS_SRCS) $(METRICS_SRCS)) $(INTERNAL_LIB)
	$(call say,LD) $(LINK) $^ $(PFM_LIBS) $(CHECK_LIBS) $(JSON_LIBS) -lm -ldl

$(BUILD)/tests/system: $(call objects,$(SYSTEM_SRCS) $(HARNESS_SRCS)) $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ $(CHECK_LIBS) $(JSON_LIBS) -lm -ldl

$(BUILD)/tests/print-select: $(call objects,tests/print-select.c) $(STATIC_LIB)
	$(call say,LD) $(LINK) $^ $(PFM_LIBS)

$(BUILD)/tests/bench: $(call objects,$(BENCH_SRCS)) $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ $(PAPI_LIBS)

$(BUILD)/tests/workloads/lib%.so: tests/workloads/lib%.c
	$(call say,CC) $(CC) $(WORKLOAD_CFLAGS) -fPIC -shared -o $@ $<

$(BUILD)/tests/workloads/%: tests/workloads/%.c
	$(call say,CC) $(CC) $(WORKLOAD_CFLAGS) -fPIE -pie -o $@ $< -ldl

$(BUILD)/tests/workloads/%: tests/workloads/%.S
	$(call say,AS) $(CC) $(if $(filter %32,$*),-m32) -g -static -nostdlib -Wa,--noexecstack \
		-MMD -MP -o $@ $<

-include $(TEST_OBJS:.o=.d) $(addsuffix .d,$(basename $(WORKLOADS)))
