/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_SVM_H
#define PERFCTR_TARGET_SVM_H

void svm_init(void);
void svm_exit(void);

#endif
