# SPDX-License-Identifier: GPL-2.0
#
# Installation. With DESTDIR, or with a private PREFIX, files are copied and nothing else happens.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

# DKMS and udev look below /usr. Any other PREFIX keeps everything to itself, unless
# SYSTEM_PREFIX=/usr is given too.
SYSTEM_PREFIX ?= $(if $(filter /usr /usr/local,$(PREFIX:%/=%)),/usr,$(PREFIX))
DKMS_DIR = $(SYSTEM_PREFIX)/src/perfctr-$(VERSION)
UDEV_FILE = $(SYSTEM_PREFIX)/lib/udev/rules.d/60-perfctr.rules
COMPLETION_FILE = $(DATADIR)/bash-completion/completions/perfctr
UNIT_FILE = $(PREFIX)/lib/systemd/system/perfctr-export.service
RULES_FILE = $(DATADIR)/perfctr/perfctr.rules.yml
LIVE = $(if $(DESTDIR),,$(filter /usr,$(SYSTEM_PREFIX)))

# Release 1.0.0 installed a modprobe.d file, and the script that it names. An upgrade removes both.
OLD_MODPROBE_FILE = $(DESTDIR)$(SYSTEM_PREFIX)/lib/modprobe.d/perfctr.conf
OLD_SCRIPT_DIR = $(shell sed -n 's|^install perfctr \(/.*/perfctr\)/watchdog load .*|\1|p' \
	'$(OLD_MODPROBE_FILE)' 2>/dev/null)

LIBRARIES := perfctr perfctr-regions
HEADERS := lib/perfctr.h include/uapi/perfctr_abi.h $(wildcard lib/regions/perfctr_regions.*)
CMAKE_FILES := perfctrConfig.cmake perfctrConfigVersion.cmake
MAN_PAGES := $(wildcard man/*.[1-8])
man_file = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

CMAKE_DIR = $(LIBDIR)/cmake/perfctr
INCLUDEDIR_FROM_LIBDIR = $(shell realpath -m --relative-to='$(DESTDIR)$(LIBDIR)' '$(DESTDIR)$(INCLUDEDIR)')
POINTER_SIZE = $(shell echo __SIZEOF_POINTER__ | $(CC) $(CFLAGS) -E -P -)

define newline


endef

# $(call put,MODE,SOURCE,TARGET) installs a file; $(call fill,SOURCE,TARGET[,MORE NAMES]) fills
# in its @NAMES@.
put = @echo '  INSTALL $(DESTDIR)$(3)' && install -D -m $(1) $(2) '$(DESTDIR)$(3)'
fill = @echo '  INSTALL $(DESTDIR)$(2)' && \
	sed $(foreach name,VERSION PREFIX BINDIR LIBDIR INCLUDEDIR PFM_LIBS $(3), \
		-e 's|@$(name)@|$($(name))|g') $(1) | install -D -m 644 /dev/stdin '$(DESTDIR)$(2)'

define put_library
$(call put,644,$(BUILD)/lib/lib$(1).so.1,$(LIBDIR)/lib$(1).so.1)
@ln -sf lib$(1).so.1 '$(DESTDIR)$(LIBDIR)/lib$(1).so'
$(call put,644,$(BUILD)/lib/lib$(1).a,$(LIBDIR)/lib$(1).a)
$(call fill,packaging/$(1).pc.in,$(LIBDIR)/pkgconfig/$(1).pc)
endef

put_cmake_file = $(call fill,packaging/cmake/$(1).in,$(CMAKE_DIR)/$(1),INCLUDEDIR_FROM_LIBDIR POINTER_SIZE)

.PHONY: install install-user install-module install-check
.PHONY: uninstall uninstall-user uninstall-module
install: install-check install-user install-module ## everything; see docs/install.md
uninstall: uninstall-module uninstall-user ## undo install

install-check:
	@$(if $(LIVE),packaging/setup check)

install-user: $(SHARED_LIB) $(STATIC_LIB) $(TOOL) ## the libraries, the command and their manuals
	$(call put,755,$(TOOL),$(BINDIR)/perfctr)
	$(foreach library,$(LIBRARIES),$(call put_library,$(library))$(newline))
	$(foreach file,$(HEADERS),$(call put,644,$(file),$(INCLUDEDIR)/$(notdir $(file)))$(newline))
	$(foreach file,$(CMAKE_FILES),$(call put_cmake_file,$(file))$(newline))
	$(call put,644,packaging/completion.bash,$(COMPLETION_FILE))
	$(call fill,packaging/perfctr-export.service.in,$(UNIT_FILE))
	$(call put,644,packaging/perfctr.rules.yml,$(RULES_FILE))
	$(foreach page,$(MAN_PAGES),$(call fill,$(page),$(call man_file,$(page)))$(newline))
	@$(if $(LIVE),/sbin/ldconfig)

install-module: install-check
	@echo '  INSTALL $(DESTDIR)$(DKMS_DIR)'
	@$(RM) -r '$(DESTDIR)$(DKMS_DIR)'
	@find module include/uapi VERSION -type f ! -name '.*' \
		-exec install -D -m 644 {} '$(DESTDIR)$(DKMS_DIR)/{}' ';'
	@find module -type f -perm -u=x -exec chmod 755 '$(DESTDIR)$(DKMS_DIR)/{}' ';'
	@sed 's/^\(PACKAGE_VERSION=\).*/\1"$(VERSION)"/' dkms.conf | \
		install -m 644 /dev/stdin '$(DESTDIR)$(DKMS_DIR)/dkms.conf'
	$(call put,644,packaging/udev.rules,$(UDEV_FILE))
	$(if $(OLD_SCRIPT_DIR),$(RM) '$(OLD_MODPROBE_FILE)' '$(DESTDIR)$(OLD_SCRIPT_DIR)/watchdog')
	@$(if $(OLD_SCRIPT_DIR),rmdir '$(DESTDIR)$(OLD_SCRIPT_DIR)' 2>/dev/null || true)
	@$(if $(LIVE),packaging/setup add $(VERSION),$(if $(DESTDIR),, \
		echo 'DKMS and udev do not look in $(PREFIX): for the module, add SYSTEM_PREFIX=/usr'))

uninstall-user:
	$(RM) '$(DESTDIR)$(BINDIR)/perfctr' '$(DESTDIR)$(COMPLETION_FILE)'
	$(RM) '$(DESTDIR)$(UNIT_FILE)' '$(DESTDIR)$(RULES_FILE)'
	@rmdir '$(DESTDIR)$(dir $(RULES_FILE))' 2>/dev/null || true
	$(RM) $(foreach file,lib%.so.1 lib%.so lib%.a pkgconfig/%.pc, \
		$(foreach library,$(LIBRARIES),'$(DESTDIR)$(LIBDIR)/$(subst %,$(library),$(file))'))
	$(RM) -r '$(DESTDIR)$(CMAKE_DIR)'
	$(RM) $(foreach file,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/$(file)')
	$(RM) $(foreach page,$(MAN_PAGES),'$(DESTDIR)$(call man_file,$(page))')
	@$(if $(LIVE),/sbin/ldconfig)

uninstall-module:
	@$(if $(LIVE),packaging/setup remove $(VERSION))
	$(RM) -r '$(DESTDIR)$(DKMS_DIR)'
	$(RM) '$(DESTDIR)$(UDEV_FILE)'
