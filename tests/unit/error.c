// SPDX-License-Identifier: GPL-2.0
/* What every failure in the library goes through. */
#include <errno.h>

#include "error.h"
#undef PRINTF_LIKE
#include "harness.h"

TEST(a_failure_with_no_errno_is_still_a_failure, "")
{
	struct perfctr_error error;

	errno = 0;
	ck_assert(pfc_fail(&error, 0, "cannot go on: %m") == -EIO && errno == EIO);
	ck_assert_int_eq(error.code, EIO);
	ck_assert_str_eq(error.message, "cannot go on: Input/output error");
}

TEST(a_message_may_quote_the_one_that_it_replaces, "")
{
	struct perfctr_error error;

	pfc_fail(&error, EINVAL, "the cause");
	pfc_fail(&error, EINVAL, "more about %s", error.message);
	ck_assert_str_eq(error.message, "more about the cause");
}
