# SPDX-License-Identifier: GPL-2.0
#
# libperfctr-regions, and the programs that test it.

# From the ground up: a file may use only what the files before it define.
REGIONS_SRCS := $(patsubst %,lib/regions/%.c,file process thread names stretch nesting calls bindings)
REGIONS_OBJECTS := $(call objects,$(REGIONS_SRCS))
REGIONS_SONAME := libperfctr-regions.so.1
REGIONS_MAP := lib/regions/libperfctr-regions.map
REGIONS_SHARED := $(BUILD)/lib/libperfctr-regions.so
REGIONS_STATIC := $(BUILD)/lib/libperfctr-regions.a

user install-user: $(REGIONS_SHARED) $(REGIONS_STATIC)

$(REGIONS_OBJECTS): PART_CFLAGS = -fPIC -fvisibility=hidden
$(REGIONS_OBJECTS): BASE_CFLAGS += $(WARNINGS)

# A program's run path doesn't serve its libraries, so this one has its own. It is never unloaded,
# since threads may still be counting.
REGIONS_RPATH := -Wl,-rpath,'$$ORIGIN'
$(BUILD)/lib/$(REGIONS_SONAME): $(REGIONS_OBJECTS) $(SHARED_LIB) $(REGIONS_MAP)
	$(call say,LD) $(LINK) -shared -Wl,-soname,$(REGIONS_SONAME) -Wl,--no-undefined -Wl,-z,now \
		-Wl,-z,nodelete $(if $(RPATH),$(REGIONS_RPATH)) -Wl,--version-script=$(REGIONS_MAP) \
		$(filter-out %.map,$^)

$(REGIONS_SHARED): $(BUILD)/lib/$(REGIONS_SONAME)
	$(call say,LN) ln -sf $(REGIONS_SONAME) $@

# As for libperfctr.o.
$(BUILD)/obj/libperfctr-regions.o: $(REGIONS_OBJECTS)
	$(call say,LD) $(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden -R .group $@

$(REGIONS_STATIC): $(BUILD)/obj/libperfctr-regions.o
	$(call say,AR) $(RM) $@; $(AR) qcs $@ $^

# The tests' programs. Not the caller's CFLAGS: exact counts depend on the shape of this code.
REGIONS_TESTS := $(BUILD)/tests/regions
REGIONS_EXAMPLES := $(BUILD)/examples/regions
REGIONS_FLAGS := -D_GNU_SOURCE -O2 -g -pthread -Wall -Wextra -Ilib/regions
REGIONS_LINK := -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../../lib' -lperfctr-regions
REGIONS_NEEDS := $(REGIONS_SHARED) $(wildcard lib/regions/perfctr_regions.*) tests/regions/block.h
FORTRAN ?= gfortran
MPICC ?= mpicc.mpich

$(BUILD)/tests/bench: $(REGIONS_SHARED)

.PHONY: regions-programs
test-programs: regions-programs
regions-programs: $(addprefix $(REGIONS_TESTS)/,scenes scenes-O0)

# The rig's 32-bit user spaces have a C compiler alone.
ifeq ($(FOR_I386),)
regions-programs: $(addprefix $(REGIONS_TESTS)/,scenes-static parallel guards own_malloc) \
	$(addprefix $(REGIONS_EXAMPLES)/,openmp guard series)
endif

$(REGIONS_TESTS)/scenes $(REGIONS_TESTS)/own_malloc: $(BUILD)/%: %.c $(REGIONS_NEEDS)
	$(call say,CC) $(CC) $(REGIONS_FLAGS) -o $@ $< $(REGIONS_LINK)

$(REGIONS_TESTS)/parallel $(REGIONS_EXAMPLES)/openmp: $(BUILD)/%: %.c $(REGIONS_NEEDS)
	$(call say,CC) $(CC) $(REGIONS_FLAGS) -fopenmp -o $@ $< $(REGIONS_LINK)

$(REGIONS_TESTS)/scenes-O0: tests/regions/scenes.c $(REGIONS_NEEDS)
	$(call say,CC) $(CC) $(REGIONS_FLAGS) -O0 -o $@ $< $(REGIONS_LINK)

$(REGIONS_TESTS)/scenes-static: tests/regions/scenes.c $(REGIONS_STATIC) $(STATIC_LIB) $(REGIONS_NEEDS)
	$(call say,CC) $(CC) $(REGIONS_FLAGS) -static -o $@ $< $(filter %.a,$^) $(PFM_LIBS)

$(REGIONS_TESTS)/mpi: tests/regions/parallel.c $(REGIONS_NEEDS)
	$(call say,MPICC) $(MPICC) $(REGIONS_FLAGS) -DUSE_MPI -o $@ $< $(REGIONS_LINK)

$(REGIONS_TESTS)/guards $(REGIONS_EXAMPLES)/guard: $(BUILD)/%: %.cpp $(REGIONS_NEEDS)
	$(call say,CXX) $(CXX) $(REGIONS_FLAGS) -std=c++11 -o $@ $< $(REGIONS_LINK)

$(REGIONS_EXAMPLES)/series: examples/regions/series.f90 $(REGIONS_NEEDS)
	$(call say,FC) $(FORTRAN) -O2 -Wall -std=f2008 -J$(@D) -o $@ lib/regions/perfctr_regions.f90 $< \
		$(REGIONS_LINK)

-include $(REGIONS_OBJECTS:.o=.d)
