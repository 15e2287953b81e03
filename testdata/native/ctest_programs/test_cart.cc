#include <gtest/gtest.h>
#include <unistd.h>

extern "C" int total(int count);

// It is a while until the framework has a test of its own, and until that calls anything.
static const int early = total(usleep(100000) + 8);

TEST(Cart, Passes) { EXPECT_EQ(total(usleep(100000) + 7), early - 10); }
