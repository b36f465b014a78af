/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_API_DEVICE_H
#define PERFCTR_API_DEVICE_H

int device_init(void);
void device_exit(void);

#endif
