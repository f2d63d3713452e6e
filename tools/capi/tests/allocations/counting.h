// What the tests that count allocations share.

#ifndef THRONG_TEST_COUNTING_H
#define THRONG_TEST_COUNTING_H

#include "../support.h"

// How many there have been so far.
extern size_t allocations;

void count_direct_calls(const Person *person);
void count_crowd_calls(const Person *person);

#endif
