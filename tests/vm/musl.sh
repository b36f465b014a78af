# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Debian's i386 packages use CMOV, except for musl. So tests/vm/userland compiles the libraries that
# the command and the tests need, and the guest's programs, from Debian's source packages. Each
# function starts in its package's source, and installs into $root. The libraries are static.

musl_sources=(zlib elfutils libzstd json-c check busybox)

build_zlib()
{
	./configure --static --prefix=/usr --includedir="$include" --libdir="$lib"
	make libz.a
	make install DESTDIR="$root"
}

# Only the tools of elfutils need the three parts of glibc that its configure asks for.
build_elfutils()
{
	./configure --host=i586-linux-musl --prefix=/usr --includedir="$include" --libdir="$lib" \
		--disable-{debuginfod,libdebuginfod,dependency-tracking,nls,symbol-versioning} \
		--without-{bzlib,lzma,zstd} ac_cv_search_{argp_parse,fts_close,_obstack_free}='none required'
	make -C libelf libelf.a CFLAGS="$CFLAGS -Wno-error"
	cp libelf/libelf.a "$root$lib"
	cp libelf/{libelf,gelf}.h "$root$include"
	# A static library brings no others with it.
	sed 's/^Requires.private:/Requires:/' config/libelf.pc >"$root$lib/pkgconfig/libelf.pc"
}

build_libzstd()
{
	make -C lib install-static install-includes install-pc DESTDIR="$root" PREFIX=/usr \
		INCLUDEDIR="$include" LIBDIR="$lib" ZSTD_LEGACY_SUPPORT=0 ZSTD_LIB_DICTBUILDER=0 \
		ZSTD_NO_INLINE=1 DEBUGFLAGS=
}

# configure_with_cmake OPTION...
configure_with_cmake()
{
	cmake -B out -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_INSTALL_PREFIX=/usr -DBUILD_TESTING=OFF \
		-DCMAKE_INSTALL_INCLUDEDIR="${include#/usr/}" -DCMAKE_INSTALL_LIBDIR="${lib#/usr/}" "$@"
}

build_json-c()
{
	configure_with_cmake -DBUILD_SHARED_LIBS=OFF -DDISABLE_WERROR=ON -DDISABLE_EXTRA_LIBS=ON
	make -C out install DESTDIR="$root"
}

build_check()
{
	configure_with_cmake -DHAVE_SUBUNIT=OFF
	make -C out check
	cp out/src/libcheck.a "$root$lib"
	cp out/src/check.h out/check_stdint.h "$root$include"
	printf '%s\n' 'Name: check' 'Description: libcheck' 'Version: 0' 'Libs: -lcheck' \
		>"$root$lib/pkgconfig/check.pc"
}

build_busybox()
{
	local name

	# Its allnoconfig ignores KCONFIG_ALLCONFIG, and of two settings the first holds.
	make allnoconfig >/dev/null
	{ rows "$vm/busybox.config" && grep 'is not set$' .config; } >wanted
	mv wanted .config
	make oldconfig < <(yes '') >/dev/null
	! rows "$vm/busybox.config" | grep -vxFf .config || die "these did not take effect"
	make CC="$CC" busybox busybox.links
	cp busybox "$root/usr/bin"
	while read -r name; do
		ln -s busybox "$root/usr/bin/${name##*/}"
	done <busybox.links
	ln -s ../bin/busybox "$root/usr/sbin/modprobe"
}

build_for_musl()
{
	local name include=/usr/include/i386-linux-musl lib=/usr/lib/i386-linux-musl

	need_packages <(echo cmake dpkg-dev)
	export CC=$dir/cc CFLAGS=-O1 MAKEFLAGS
	MAKEFLAGS="-s -j$(nproc)"
	mkdir -p "$root$lib/pkgconfig"
	ln -s i386-linux-musl/pkgconfig "$root/usr/lib"
	suite_update "${suite%:*}:source"
	for name in "${musl_sources[@]}"; do
		mkdir "$dir/source"
		cd "$dir/source" || exit
		# The release's own version, since not every mirror has the source of updates.
		suite_apt "${suite%:*}:source" apt-get source "$name/${suite%:*}"
		cd "$name"-*/ || exit
		"build_$name"
		cd "$dir" || exit
		rm -r source
	done
}
