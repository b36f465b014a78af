# SPDX-License-Identifier: GPL-2.0
#
# Each job has its own file in mk/. `make help` lists the targets.

.PHONY: all help clean
all: user module-if-possible ## user space, and the module if there are kernel headers

# The other files use the variables of these two, in this order.
FIRST_MK := mk/config.mk mk/user.mk
include $(FIRST_MK) $(filter-out $(FIRST_MK),$(sort $(wildcard mk/*.mk)))

clean: ## remove build/
	rm -rf build

help: ## this list
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile mk/*.mk | expand -t 16
	@echo 'Variables: KDIR= or KERNEL=, LIBPFM=0, WERROR=1, V=1, PREFIX=, DESTDIR='
