/* SPDX-License-Identifier: GPL-2.0 */
/* Copying the ABI's growing structs. */
#ifndef PERFCTR_API_USER_H
#define PERFCTR_API_USER_H

#include <linux/uaccess.h>

/* `least` is the struct's first released size. */
static inline int user_check_size(u32 size, size_t least)
{
	if (size < least)
		return -EINVAL;
	return size > PAGE_SIZE ? -E2BIG : 0;
}

/* For a struct that starts with its size, which is trusted as first read. New fields read as 0. */
static inline int user_read_struct(void *to, size_t size, size_t least, u64 address)
{
	u32 user_size;
	int err;

	if (get_user(user_size, (u32 __user *)u64_to_user_ptr(address)))
		return -EFAULT;
	err = user_check_size(user_size, least) ?:
		      copy_struct_from_user(to, size, u64_to_user_ptr(address), user_size);
	*(u32 *)to = user_size;
	return err;
}

/* In these two, `user_size` has passed user_check_size(). */
static inline int user_clear_rest(u64 address, u32 user_size, size_t size)
{
	if (unlikely(user_size > size) &&
	    clear_user(u64_to_user_ptr(address) + size, user_size - size))
		return -EFAULT;
	return 0;
}

static inline int user_write_struct(u64 address, u32 user_size, const void *from, size_t size)
{
	if (copy_to_user(u64_to_user_ptr(address), from, min_t(size_t, size, user_size)))
		return -EFAULT;
	return user_clear_rest(address, user_size, size);
}

#endif
