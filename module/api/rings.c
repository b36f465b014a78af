// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "api/rings.h"
#include "core/handle.h"
#include "core/target.h"
#include "output/ring.h"
#include "output/sample.h"

int rings_prepare(struct set *set)
{
	unsigned int nr = set->target->counts_cpus || set_inherits(set) ? nr_cpu_ids : 1;

	if (!set->records && !(set->sampling && set->sample_type))
		return 0;
	set->rings = kvcalloc(nr, sizeof(*set->rings), GFP_KERNEL_ACCOUNT);
	if (!set->rings)
		return -ENOMEM;
	set->nr_rings = nr;
	return 0;
}

bool rings_poll(struct set *set)
{
	bool ready = false;

	lockdep_assert_held(&set->handle->map_lock);
	for (unsigned int i = 0; i < set->nr_rings; i++) {
		struct ring *ring = set->rings[i];
		u64 bytes, head;

		if (!ring)
			continue;
		smp_store_mb(ring->wanted, true); /* before looking: see ring_write() */
		head = local64_read(&ring->head);
		bytes = ring_used(ring, head);
		ready |= bytes > (unsigned long)head - READ_ONCE(ring->urgent_end);
		ready |= bytes >= ring->watermark || (bytes && local_read(&ring->lost));
	}
	return ready;
}

bool rings_exist(const struct set *set)
{
	lockdep_assert_held(&set->handle->map_lock);
	for (unsigned int i = 0; i < set->nr_rings; i++) {
		if (set->rings[i])
			return true;
	}
	return false;
}

static unsigned long ring_pages(const struct ring *ring)
{
	return 1 + ring->size / PAGE_SIZE;
}

static int charge_ring(const struct set *set, struct ring *ring)
{
	struct user_struct *user = current_user();
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;

	if (set->stack_size)
		limit += PERFCTR_STACK_RING_ALLOWANCE * num_online_cpus();
	if (atomic_long_add_return(ring_pages(ring), &user->locked_vm) <= limit) {
		ring->payer = get_current_cred();
		return 0;
	}
	atomic_long_sub(ring_pages(ring), &user->locked_vm);
	return capable(CAP_IPC_LOCK) ? 0 : -EPERM;
}

static void ring_free(struct ring *ring)
{
	if (!ring)
		return;
	if (ring->payer) {
		atomic_long_sub(ring_pages(ring), &ring->payer->user->locked_vm);
		put_cred(ring->payer);
	}
	vfree(ring->control);
	kfree(ring);
}

static struct ring *ring_alloc(const struct set *set, unsigned long size)
{
	struct ring *ring;
	int err;

	if (set->stack_size && size < sample_most_bytes(set))
		return ERR_PTR(-EMSGSIZE);
	ring = kzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);
	if (!ring)
		return ERR_PTR(-ENOMEM);
	ring->size = size;
	ring->watermark = set->watermark ? min_t(unsigned long, set->watermark, size) : size / 2;
	ring->wanted = true;
	err = charge_ring(set, ring);
	if (!err)
		ring->control = __vmalloc(PAGE_SIZE + size, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!ring->control) {
		ring_free(ring);
		return ERR_PTR(err ?: -ENOMEM);
	}
	ring->data = (u8 *)ring->control + PAGE_SIZE;
	ring->control->data_offset = PAGE_SIZE;
	ring->control->data_size = size;
	return ring;
}

static bool is_ring_size(unsigned long pages)
{
	return is_power_of_2(pages) && pages <= PERFCTR_MAX_RING_PAGES;
}

int rings_make(struct set *set, unsigned long pages)
{
	struct ring **made;
	int err = 0;

	lockdep_assert_held(&set->handle->map_lock);
	if (!set->nr_rings || !is_ring_size(pages))
		return -EINVAL;
	made = kvcalloc(set->nr_rings, sizeof(*made), GFP_KERNEL);
	if (!made)
		return -ENOMEM;
	for (unsigned int i = 0; i < set->nr_rings && !err; i++) {
		struct ring *ring = set->rings[i];

		if (set->nr_rings > 1 && !cpumask_test_cpu(i, set->cpus))
			continue;
		if (!ring)
			ring = ring_alloc(set, pages * PAGE_SIZE);
		if (IS_ERR(ring))
			err = PTR_ERR(ring);
		else if (!set->rings[i])
			made[i] = ring;
		else if (ring->size != pages * PAGE_SIZE)
			err = -EINVAL;
	}
	for (unsigned int i = 0; i < set->nr_rings; i++) {
		if (err)
			ring_free(made[i]);
		else if (made[i])
			smp_store_release(&set->rings[i], made[i]); /* pairs with ring_here() */
	}
	kvfree(made);
	return err;
}

int ring_mmap(struct set *set, struct vm_area_struct *vma)
{
	unsigned long index = vma->vm_pgoff - 1, pages = vma_pages(vma) - 1;
	struct ring *ring;
	int err;

	lockdep_assert_held(&set->handle->map_lock);
	if (index >= set->nr_rings || !is_ring_size(pages))
		return -EINVAL;
	ring = set->rings[index] ?: ring_alloc(set, pages * PAGE_SIZE);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	err = ring->size == pages * PAGE_SIZE ? 0 : -EINVAL;
	for (unsigned long at = 0; !err && at < PAGE_SIZE + ring->size; at += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + at,
				     vmalloc_to_page((u8 *)ring->control + at));
	if (!err)
		smp_store_release(&set->rings[index], ring); /* pairs with ring_here() */
	else if (!set->rings[index])
		ring_free(ring);
	return err;
}

void rings_free(struct set *set)
{
	for (unsigned int i = 0; i < set->nr_rings; i++)
		ring_free(set->rings[i]);
	kvfree(set->rings);
}
