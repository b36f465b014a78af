# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Lays out one guest's root in $root, for tests/vm/run, whose options it reads.

tester_id=4242
group_id=4243

# mount_at SOURCE TARGET TYPE OPTIONS adds a line to the guest's fstab.
mount_at()
{
	echo "${1// /\\040} ${2// /\\040} $3 ${4// /\\040} 0 0" >>"$root/rig/fstab"
}

# kernel_has OPTION
kernel_has()
{
	grep -qx "CONFIG_$1=y" "$kernel_dir/headers/.config"
}

add_mounts()
{
	local entry ninep=trans=virtio,version=9p2000.L,msize=512000

	mount_at sys /sys sysfs defaults
	! kernel_has DEBUG_FS || mount_at debug /sys/kernel/debug debugfs defaults
	mount_at tracing /sys/kernel/tracing tracefs defaults
	! kernel_has SECURITYFS || mount_at security /sys/kernel/security securityfs defaults
	! kernel_has CGROUPS || mount_at cgroup /sys/fs/cgroup cgroup2 defaults
	mount_at pts /dev/pts devpts defaults
	mount_at shm /dev/shm tmpfs defaults
	mount_at host /rig/host 9p "ro,$ninep,cache=loose"
	mount_at etc /etc overlay "lowerdir=/rig/host$system/etc,upperdir=/rig/etc,workdir=/rig/work"
	[ -z "$system" ] || show_32_bit_system

	for entry in /*; do
		if [ -e "$root$entry" ] || [ -L "$root$entry" ]; then
			continue
		elif [ -L "$entry" ]; then
			cp -P "$entry" "$root"
		elif [ -d "$entry" ]; then
			show_host_directory "$entry"
		fi
	done
	# The guest's /tmp is its own, as is a 32-bit guest's /usr, except for these.
	for entry in "$top" "$cache" "$directory"; do
		[[ $entry == /tmp/* || ($system && $entry == /usr/*) ]] || continue
		[ -e "$root$entry" ] || show_host_directory "$entry"
	done
	open_to_tester "$top"
	[[ $directory/ == "$top"/* ]] || open_to_tester "$directory"
	[ -z "$system" ] || show_32_bit_build

	# Our rules alone, in place of the host's.
	[ "$userland" = musl ] || mount_at /rig/rules.d /usr/lib/udev/rules.d none bind
	if [ -n "$writable" ]; then
		mkdir -p "$root$writable"
		mount_at writable "$writable" 9p "$ninep"
	fi
}

show_host_directory()
{
	mkdir -p "$root$1"
	mount_at "/rig/host$1" "$1" none bind
}

show_32_bit_system()
{
	local part

	for part in bin sbin lib share; do
		mkdir -p "$root/usr/$part"
		mount_at "/rig/host$system/usr/$part" "/usr/$part" none bind
	done
	ln -s usr/{bin,sbin} "$root"
}

# Links to the 32-bit programs cover the host's, at paths such as build/bin/perfctr. Any other file
# in those directories shows through.
show_32_bit_build()
{
	local part

	mkdir "$root/rig/build"
	for part in bin examples lib tests; do
		mkdir -p "$top/build/$part"
		cp -rs "$top/build/$userland/$part" "$root/rig/build"
		mount_at build "$top/build/$part" overlay \
			"ro,lowerdir=/rig/build/$part:/rig/host$top/build/$part"
	done
}

# A checkout can lie below a private directory such as /root. An overlay has its top layer's mode.
open_to_tester()
{
	[ "$1" != / ] || return 0
	open_to_tester "$(dirname "$1")"
	[ -z "$(find "$1" -maxdepth 0 ! -perm -o=x)" ] ||
		mount_at open "$1" overlay "ro,lowerdir=/rig/empty:/rig/host$1"
}

add_accounts()
{
	local name

	for name in passwd group; do
		grep -Ev '^(tester|perfctr):' "/etc/$name" >"$root/rig/etc/$name"
	done
	echo "tester:x:$tester_id:$tester_id::/tmp:/bin/bash" >>"$root/rig/etc/passwd"
	printf '%s\n' "tester:x:$tester_id:" "perfctr:x:$group_id:tester" >>"$root/rig/etc/group"
}

add_modules()
{
	local tree=$root/lib/modules/$release

	mkdir -p "$root/lib/modules"
	cp -r "$kernel_dir/modules" "$tree"
	ln -s "$(realpath "$kernel_dir/headers")" "$tree/build"
	if [ -n "$module" ]; then
		mkdir "$tree/updates"
		strip --strip-debug -o "$tree/updates/perfctr.ko" "$module"
	fi
	depmod -b "$root" "$release"

	cp "$top/packaging/udev.rules" "$root/rig/rules.d/60-perfctr.rules"
}

# Prints its arguments as words of a POSIX shell.
quote()
{
	local word

	for word; do
		printf "'%s' " "${word//\'/\'\\\'\'}"
	done
}

add_job()
{
	local name boot_modules='' prefix=(/usr/bin/setsid) variables=(
		"PATH=$top/build/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"
		HOME=/tmp "TERM=${TERM:-dumb}" "PERFCTR_RIG_CPU=$cpu" "PERFCTR_RIG_KERNEL=$kernel"
	)

	# Which of these are built in differs from kernel to kernel.
	for name in virtio_pci virtio_console 9pnet_virtio 9p overlay; do
		[ ! -e "$kernel_dir/modules/kernel/$name.ko" ] || boot_modules+=" $name"
	done
	for name in "${!CK_@}" "${!PERFCTR_TEST_@}"; do
		variables+=("$name=${!name}")
	done
	[ -z "$interactive" ] || prefix+=(-c)
	case ${as_user:+user}:$userland in
	:*) prefix+=(/usr/bin/env) ;;
	user:musl) prefix+=(/usr/bin/su -s /usr/bin/env -- tester) ;;
	*) prefix+=(/usr/bin/setpriv --reuid "$tester_id" --regid "$tester_id" --init-groups /usr/bin/env) ;;
	esac

	{
		for name in boot_modules directory interactive load_module merge_output suspend userland; do
			echo "$name=$(quote "${!name}")"
		done
		echo "set -- $(quote "${prefix[@]}" -i "${variables[@]}" "${command[@]}")"
	} >"$root/rig/job"

	mkfifo -m 666 "$root"/rig/{stdout,stderr}
	if [ -n "$script_on_stdin" ]; then cat; fi >"$root/rig/stdin"
}

# add_boot_files INITRAMFS
add_boot_files()
{
	mkdir "$root/rig/boot"
	ln -s "/rig/host$(realpath "$kernel_dir/bzImage")" "$root/rig/boot/bzImage"
	ln -s "/rig/host$(realpath "$1")" "$root/rig/boot/initramfs"
}

make_initramfs()
{
	mkdir -p "$root"/{dev,etc,lib,proc,run,sys,tmp} "$root"/rig/{empty,etc,host,rules.d,work}
	chmod 1777 "$root/tmp"
	cp "$vm/init" "$root"
	cp "$system/bin/busybox" "$root/rig"
	add_mounts
	add_accounts
	add_modules
	add_job
	[ -z "$kexec" ] || add_boot_files "$1"
	# /lib is a link to /usr/lib on the host. Here it is a directory, with room for the above.
	ln -s "$top/build/lib/libperfctr.so.1" "$root/lib"
	find "$system/usr/lib" -mindepth 1 -maxdepth 1 ! -name modules ! -name modprobe.d \
		! -name '*perfctr*' -printf '/usr/lib/%f\0' | xargs -0 ln -s -t "$root/lib"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$1"
}
