// Tests beside the code that they test. The test copies doctest.h into the project.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "doctest.h"

#include <cstdlib>
#include <ostream>
#include <stdexcept>

int total(int count) {
    if (count < 0) throw std::invalid_argument("negative");
    return count > 10 ? count * 9 : count * 10;
}

enum class Size { Small, Large };
doctest::String toString(Size) { return total(0) == 0 ? "size" : ""; }

static void expect_linear(int count) { CHECK(total(count) == count * 10); }

TEST_CASE("passes") { expect_linear(1); }
TEST_CASE("check goes on") { expect_linear(11), total(2); }
TEST_CASE("require stops") {
    REQUIRE(total(11) == 110);
    total(2);
}
TEST_CASE("throws") { total(-1); }
TEST_CASE("is described") { CHECK(Size::Small == Size::Large); }
TEST_CASE("should fail" * doctest::should_fail()) { expect_linear(11); }
TEST_CASE("should fail, and does not" * doctest::should_fail()) { expect_linear(1); }
TEST_CASE("may fail" * doctest::may_fail()) { expect_linear(11); }
TEST_CASE("sections") {
    SUBCASE("few") { expect_linear(1); }
    SUBCASE("many") { expect_linear(11); }
}

struct Till {
    int price = total(5);
};
TEST_CASE_FIXTURE(Till, "has a fixture") { CHECK(price == 50); }
TEST_CASE_TEMPLATE("sizes", Number, char, short) { expect_linear(sizeof(Number)); }

TEST_SUITE("few") {
    TEST_CASE("twin") { expect_linear(6); }
    TEST_CASE("twin") { expect_linear(8); }
}
TEST_SUITE("many") {
    TEST_CASE("twin") { expect_linear(12); }
}

TEST_CASE("crashes" * doctest::skip()) { total(7), std::abort(); }
