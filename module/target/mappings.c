// SPDX-License-Identifier: GPL-2.0
/*
 * MMAP2 records. The probe can't sleep, and with PREEMPT_RT finding a file's path may. There the
 * record waits in a backlog for a worker, and keeps the time of the mapping.
 */
#include <linux/file.h>
#include <linux/mman.h>
#include <linux/slab.h>

#include "output/record.h"
#include "output/ring.h"
#include "target/mappings.h"
#include "target/thread.h"

#define HEAD_WORDS 9 /* of the record, before the name */
#define BACKLOG_SIZE 256

struct mapping {
	u64 head[HEAD_WORDS];
	u64 time;
	u16 misc;
	int cpu;
	struct file *file;
};

struct backlog {
	struct set *set;
	struct work_struct work;
	unsigned int added, taken; /* set.lock */
	struct mapping waiting[BACKLOG_SIZE];

	/* What the worker is writing. */
	struct mapping mapping;
	u64 record[MAX_RECORD_WORDS], *end;
};

static void describe_mapping(struct mapping *mapping, const struct unit *unit,
			     struct vm_area_struct *vma)
{
	unsigned long flags = vma->vm_flags;
	u32 protection = (flags & VM_READ ? PROT_READ : 0) | (flags & VM_WRITE ? PROT_WRITE : 0) |
			 (flags & VM_EXEC ? PROT_EXEC : 0);

	*mapping = (struct mapping){
		.head[1] = record_ids(unit),
		.head[2] = vma->vm_start,
		.head[3] = vma->vm_end - vma->vm_start,
		.head[4] = (u64)vma->vm_pgoff << PAGE_SHIFT,
		.head[8] = record_pair(protection, flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE),
		.time = record_time(unit->set),
		.misc = PERF_RECORD_MISC_USER | (flags & VM_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		.cpu = smp_processor_id(),
		.file = vma->vm_file,
	};
	if (mapping->file) {
		struct inode *inode = d_inode(file_user_path(mapping->file)->dentry);

		mapping->head[5] = record_pair(MAJOR(inode->i_sb->s_dev),
					       MINOR(inode->i_sb->s_dev));
		mapping->head[6] = inode->i_ino;
		mapping->head[7] = inode->i_generation;
	}
}

static const char *name_of_anonymous(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
	struct mm_struct *mm = vma->vm_mm;

	if (name)
		return name;
	if (vma->vm_start < mm->brk && vma->vm_end > mm->start_brk)
		return "[heap]";
	if (vma->vm_start <= mm->start_stack && vma->vm_end >= mm->start_stack)
		return "[stack]";
	return "//anon";
}

/* Writes all but the trailer. `name` is for a mapping with no file. */
static u64 *fill_record(u64 *record, const struct mapping *mapping, const char *name)
{
	u64 *end = record + HEAD_WORDS;

	memcpy(record, mapping->head, sizeof(mapping->head));
	if (mapping->file)
		name = d_path(file_user_path(mapping->file), (char *)end, PATH_MAX);
	if (IS_ERR(name))
		name = "//toolong";
	return record_add_string(end, name, strlen(name));
}

static void wake_if_asked(struct set *set, const struct mapping *mapping)
{
	if (set->records & PERFCTR_RECORD_WAKE_AT_CODE &&
	    !(mapping->misc & PERF_RECORD_MISC_MMAP_DATA))
		ring_urge(set);
}

static void write_here(void *data)
{
	struct backlog *backlog = data;
	const struct mapping *mapping = &backlog->mapping;
	unsigned long flags;

	local_irq_save(flags);
	record_write_late(backlog->set, backlog->record,
			  record_add_trailer(backlog->set, backlog->end, mapping->head[1],
					     mapping->time, 0),
			  PERF_RECORD_MMAP2, mapping->misc);
	wake_if_asked(backlog->set, mapping);
	local_irq_restore(flags);
}

static void write_as_owner(struct local_cpu *cpu, struct unit *unit, void *backlog)
{
	write_here(backlog);
}

static bool take_next(struct backlog *backlog)
{
	bool taken;

	raw_spin_lock_irq(&backlog->set->lock);
	taken = backlog->taken != backlog->added;
	if (taken)
		backlog->mapping = backlog->waiting[backlog->taken++ % BACKLOG_SIZE];
	raw_spin_unlock_irq(&backlog->set->lock);
	return taken;
}

static void write_backlog(struct work_struct *work)
{
	struct backlog *backlog = container_of(work, struct backlog, work);
	struct set *set = backlog->set;

	while (take_next(backlog)) {
		backlog->end = fill_record(backlog->record, &backlog->mapping, NULL);
		fput(backlog->mapping.file);
		if (set->lone)
			thread_call(set->lone, write_as_owner, backlog);
		else if (smp_call_function_single(backlog->mapping.cpu, write_here, backlog, true))
			atomic64_inc(&set->lost_records); /* the CPU has gone offline */
	}
}

static void add_to_backlog(struct backlog *backlog, const struct mapping *mapping)
{
	struct set *set = backlog->set;

	raw_spin_lock(&set->lock);
	if (backlog->added - backlog->taken < BACKLOG_SIZE) {
		get_file(mapping->file);
		backlog->waiting[backlog->added++ % BACKLOG_SIZE] = *mapping;
	} else {
		atomic64_inc(&set->lost_records);
	}
	raw_spin_unlock(&set->lock);
	queue_work(system_highpri_wq, &backlog->work);
}

static void record_mapping(struct unit *unit, struct vm_area_struct *vma)
{
	u64 *record = record_begin();
	struct mapping mapping;

	describe_mapping(&mapping, unit, vma);
	if (mapping.file && unit->set->backlog) {
		add_to_backlog(unit->set->backlog, &mapping);
		return;
	}
	record_finish(unit, record,
		      fill_record(record, &mapping, mapping.file ? NULL : name_of_anonymous(vma)),
		      PERF_RECORD_MMAP2, mapping.misc, 0);
	wake_if_asked(unit->set, &mapping);
}

/*
 * Such an exec is about to detach an unprivileged set, which mustn't learn its layout first. The
 * kernel calls it no gain of privilege when the root of a user namespace keeps its capabilities.
 */
static bool exec_is_privileged(void)
{
	const struct cred *cred = current_cred();

	return current->in_execve && (!current_is_dumpable() || !uid_eq(cred->uid, cred->euid) ||
				      !gid_eq(cred->gid, cred->egid) ||
				      (!uid_eq(cred->uid, make_kuid(cred->user_ns, 0)) &&
				       !cap_issubset(cred->cap_permitted, cred->cap_ambient)));
}

void mappings_on_mmap(struct vm_area_struct *vma)
{
	u32 kind = vma->vm_flags & VM_EXEC ? PERFCTR_RECORD_CODE_MAPS : PERFCTR_RECORD_DATA_MAPS;
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	if (vma->vm_mm != current->mm)
		return;
	local_irq_save(flags);
	cpu = this_local_cpu();
	for_each_unit_here(unit, cpu) {
		if (unit->set->records & kind && (unit->set->privileged || !exec_is_privileged())) {
			pmu_deliver_pebs(cpu->pmu); /* older samples mean the older mapping */
			record_mapping(unit, vma);
		}
	}
	local_irq_restore(flags);
}

int mappings_prepare(struct set *set)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || !(set->records & RECORD_MAPS))
		return 0;
	set->backlog = kvzalloc(sizeof(*set->backlog), GFP_KERNEL_ACCOUNT);
	if (!set->backlog)
		return -ENOMEM;
	set->backlog->set = set;
	INIT_WORK(&set->backlog->work, write_backlog);
	return 0;
}

void mappings_flush(struct set *set)
{
	if (set->backlog)
		flush_work(&set->backlog->work);
}

void mappings_free(struct set *set)
{
	mappings_flush(set);
	kvfree(set->backlog);
}
