#include <gtest/gtest.h>

#include "cart.h"

static int earlier;

TEST(Cart, Empty) {}
TEST(Cart, Passes) { EXPECT_EQ(earlier = total(1), 10); }
TEST(Cart, DependsOnOrder) { ASSERT_EQ(total(earlier), 100); }
TEST(Cart, Fails) { EXPECT_EQ(total(11), 110); }
TEST(Cart, Throws) { total(-1); }
TEST(Cart, Skips) { GTEST_SKIP(); }
TEST(Cart, DISABLED_Never) { total(0); }
TEST(Cart, Dies) { EXPECT_DEATH((total(4), abort()), ""); }

struct Till : testing::TestWithParam<int> {
    void SetUp() override { total(2); }
    void TearDown() override { EXPECT_EQ(GetParam(), 5); }
};
TEST_P(Till, Counts) { total(GetParam()); }
INSTANTIATE_TEST_SUITE_P(Some, Till, testing::Values(5, 6));

struct Last : testing::TestWithParam<int> {};
TEST_P(Last, Crashes) { total(3), abort(); }
INSTANTIATE_TEST_SUITE_P(The, Last, testing::Values(0));
