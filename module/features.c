// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of what this kernel's headers offer; they are not part of the module. Where the case TRY_X
 * compiles, Kbuild defines HAVE_X in kernel_features.h, which compat.h alone reads.
 */
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/sched.h>
#include <asm/msr.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#define EXISTS(thing) static_assert(sizeof(typeof(thing) *))
/* For a name that may be a macro. */
#define USES(call)                            \
	static __maybe_unused void uses(void) \
	{                                     \
		call;                         \
	}                                     \
	EXISTS(uses)
#define HAS_TYPE(thing, type) static_assert(__builtin_types_compatible_p(typeof(thing), type))
#define PROBE_TAKES(name, ...) \
	HAS_TYPE(check_trace_callback_type_##name, void(void (*)(void *, __VA_ARGS__)))

#ifdef TRY_RDMSRQ_SAFE
USES(rdmsrq_safe(0, NULL));
#endif

#ifdef TRY_WRMSRQ_SAFE
USES(wrmsrq_safe(0, 0));
#endif

#ifdef TRY_NATIVE_RDMSRQ
USES(native_rdmsrq(0));
#endif

#ifdef TRY_NATIVE_WRMSRQ
USES(native_wrmsrq(0, 0));
#endif

#ifdef TRY_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifdef TRY_GENERIC_FAULT_EVENTS
#include <trace/events/exceptions.h>
#endif

#ifdef TRY_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

#ifdef TRY_HRTIMER_SETUP
EXISTS(hrtimer_setup);
#endif

#ifdef TRY_KTIME_GET_SNAPSHOT
EXISTS(ktime_get_snapshot);
#endif

#ifdef TRY_KTIME_GET_SNAPSHOT_ID
USES(ktime_get_snapshot_id(CLOCK_MONOTONIC, (struct system_time_snapshot *)NULL));
#endif

#ifdef TRY_VM_FLAGS_MOD
EXISTS(vm_flags_mod);
#endif

#ifdef TRY_FILE_USER_PATH
EXISTS(file_user_path);
#endif

#ifdef TRY_FILE_OPEN_ROOT_MNT
EXISTS(file_open_root_mnt);
#endif

#ifdef TRY_KMEMCG_PAGE_TYPE
EXISTS(PageKmemcg);
#endif

#ifdef TRY_TASK_STATE_RENAMED
EXISTS(current->__state);
#endif

#ifdef TRY_ONE_PERF_CONTEXT
HAS_TYPE(current->perf_event_ctxp, struct perf_event_context *);
#endif

#ifdef TRY_INHERIT_THREAD
#include <uapi/linux/perf_event.h>
EXISTS((struct perf_event_attr){ .inherit_thread = true });
#endif

#ifdef TRY_SAMPLE_FLAGS
#include <linux/perf_event.h>
EXISTS(((struct perf_sample_data *)NULL)->sample_flags);
#endif

#ifdef TRY_SYSCORE_DATA
#include <linux/syscore_ops.h>
EXISTS(register_syscore);
#endif

#ifdef TRY_TAI_FAST
EXISTS(ktime_get_tai_fast_ns);
#endif

#ifdef TRY_LEAVE_MM_VOID
HAS_TYPE(leave_mm, void(void));
#endif

#ifdef TRY_EXIT_GROUP_DEAD
PROBE_TAKES(sched_process_exit, struct task_struct *, bool);
#endif

#ifdef TRY_NEWTASK_U64
PROBE_TAKES(task_newtask, struct task_struct *, u64);
#endif

#ifdef TRY_SWITCH_PREV_STATE
PROBE_TAKES(sched_switch, bool, struct task_struct *, struct task_struct *, unsigned int);
#endif
