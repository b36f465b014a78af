# SPDX-License-Identifier: GPL-2.0
#
# A user's project, with a program for each of the four targets.

cmake_minimum_required(VERSION 3.13)
project(client C)

find_package(perfctr 2 QUIET)
if(perfctr_FOUND)
	message(FATAL_ERROR "perfctr ${perfctr_VERSION} was taken for version 2")
endif()
find_package(perfctr 1.1 REQUIRED)
find_package(perfctr REQUIRED)

foreach(kind "" _static)
	add_executable(client${kind} ../client.c)
	target_link_libraries(client${kind} PRIVATE perfctr::perfctr${kind})
	add_executable(regions${kind} regions.c)
	target_link_libraries(regions${kind} PRIVATE perfctr::regions${kind})
endforeach()
