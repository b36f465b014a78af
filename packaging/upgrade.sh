# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Release 1.0.0 kept the NMI watchdog off while its module was loaded, with a script that an upgrade
# removes. packaging/setup and the package's postinst call these around the new module's build.

unloaded_old_module=

end_old_pause()
{
	watchdog=/proc/sys/kernel/nmi_watchdog

	[ -e /run/perfctr/watchdog-paused ] || { rm -rf /run/perfctr && return; }
	rm -rf /run/perfctr

	# That module can't count beside the watchdog, so the new one takes its place.
	if [ -e /sys/module/perfctr/initstate ]; then
		if rmmod perfctr; then
			unloaded_old_module=1
		else
			echo "perfctr: the old module is in use. Once it is free, run 'rmmod perfctr &&" \
				"sysctl kernel.nmi_watchdog=0 kernel.nmi_watchdog=1 && modprobe perfctr'." >&2
		fi
	fi

	# Switched on during a lease, the watchdog reads 1 but has no counter until it is restarted.
	{ echo 0 >$watchdog && echo 1 >$watchdog; } ||
		echo "perfctr: restore the NMI watchdog with 'sysctl kernel.nmi_watchdog=1'." >&2
}

load_new_module()
{
	[ -z "$unloaded_old_module" ] || modprobe perfctr ||
		echo "perfctr: the old module was unloaded, and the new one did not load." >&2
}
