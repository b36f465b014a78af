/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of a select word, the value that makes a counter count one event. */
#ifndef PERFCTR_NAMES_SELECT_WORD_H
#define PERFCTR_NAMES_SELECT_WORD_H

#define SELECT_EVENT 0xffULL
#define SELECT_UMASK 0xff00ULL
#define SELECT_USER (1ULL << 16)
#define SELECT_KERNEL (1ULL << 17)
#define SELECT_EDGE (1ULL << 18)
#define SELECT_PIN_CONTROL (1ULL << 19)
#define SELECT_INTERRUPT (1ULL << 20)
#define SELECT_ANY_THREAD (1ULL << 21)
#define SELECT_ENABLE (1ULL << 22)
#define SELECT_INVERT (1ULL << 23)
#define SELECT_CMASK (0xffULL << 24)
#define SELECT_AMD_EVENT_HIGH (0xfULL << 32)
#define SELECT_EQUAL (1ULL << 36)
#define SELECT_UMASK2 (0xffULL << 40)

/* The module sets these bits itself, but libpfm4's encodings include them. */
#define SELECT_CONTROL (SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE)

#endif
