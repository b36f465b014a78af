# SPDX-License-Identifier: GPL-2.0
#
# The source tarball and the Debian packages.

DIST := perfctr-$(VERSION)
TARBALL := $(BUILD)/$(DIST).tar.gz
DEB_DIR := $(BUILD)/deb

# A tree that was itself unpacked from the tarball has no git.
LIST_SOURCES = $(if $(wildcard .git),git ls-files -z,find . -path ./build -prune -o -type f -printf '%P\0')
SOURCE_DATE_EPOCH ?= $(shell $(if $(wildcard .git),git log -1 --format=%ct,stat -c %Y VERSION))

DEBFULLNAME ?= perfctr maintainers
DEBEMAIL ?= maintainers@perfctr.invalid

.PHONY: dist deb
dist: $(TARBALL) ## build/perfctr-VERSION.tar.gz

$(TARBALL): FORCE
	$(call say,TAR) $(LIST_SOURCES) | LC_ALL=C sort -z | tar -c -f $@ -I 'gzip -9n' --null -T - \
		--transform 's|^|$(DIST)/|S' --owner=0 --group=0 --numeric-owner --mode=go=u-w \
		--mtime=@$(SOURCE_DATE_EPOCH)

deb: $(TARBALL) ## the Debian packages, in build/deb
	@$(RM) -r $(DEB_DIR) && mkdir -p $(DEB_DIR) && tar -x -f $< -C $(DEB_DIR)
	@cd $(DEB_DIR)/$(DIST) && cp -r packaging/debian . && \
		sed -i -e 's|@VERSION@|$(VERSION)|' -e 's|@MAINTAINER@|$(DEBFULLNAME) <$(DEBEMAIL)>|' \
		-e "s|@DATE@|$$(date -R -u -d @$(SOURCE_DATE_EPOCH))|" debian/changelog debian/control
	cd $(DEB_DIR)/$(DIST) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --no-sign
	@$(RM) -r $(DEB_DIR)/$(DIST)
