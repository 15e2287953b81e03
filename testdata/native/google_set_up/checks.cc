#include <gtest/gtest.h>

int count(int number) { return number; }

struct Shop : testing::Environment {
    void SetUp() override { ASSERT_TRUE(count(1) && !getenv("CLOSED")); }
};
static auto* shop = testing::AddGlobalTestEnvironment(new Shop);

struct Stocked : testing::Test {
    static void SetUpTestSuite() { count(2); }
    static void TearDownTestSuite() { count(9); }
};
TEST_F(Stocked, First) { count(3); }
TEST_F(Stocked, Second) { count(4); }

struct Unready : testing::Test {
    static void SetUpTestSuite() { ASSERT_EQ(count(5), 0); }
};
TEST_F(Unready, Never) { count(0); }

struct Untidy : testing::Test {
    static void TearDownTestSuite() { EXPECT_EQ(count(6), 0); }
};
TEST_F(Untidy, Passes) {}

// ctest calls the first of these `Sign/1`, and GoogleTest the second.
struct Values : testing::TestWithParam<int> {};
TEST_P(Values, Sign) { EXPECT_GT(count(GetParam()), 0); }
INSTANTIATE_TEST_SUITE_P(Two, Values, testing::Values(1, 0));
