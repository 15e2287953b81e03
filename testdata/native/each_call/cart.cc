#include <deque>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace shop {
struct Refusal : std::runtime_error { using runtime_error::runtime_error; };

struct Rule {
    virtual ~Rule() = default;
    virtual int apply(int price) const = 0;
};
struct Rebate : Rule {
    int amount = 3;
    int apply(int price) const override { return price - amount; }
};

class Cart {
    std::map<std::string, int> prices;
    std::vector<std::string> log;

  public:
    size_t add(std::string name, int price) {
        if (price < 0) throw Refusal("no " + name);
        prices[name] = price;
        log.push_back(std::move(name));
        return prices.size();
    }
};

struct Stock {
    std::unordered_map<int, std::string> names{{10, "b"}, {9, "a"}};
    std::set<int> sizes{2, 1};
    std::list<int> orders{3, 4};
    std::deque<int> queue{5, 6};
    std::optional<double> rate = 0.5;
    std::shared_ptr<int> limit = std::make_shared<int>(7);
};

std::tuple<int, std::string> check(const Stock &stock, const Rule &rule) {
    return {rule.apply(*stock.limit), "ok"};
}

void show(std::ostream &out, int number) {
    out << std::setw(4) << number << '!' << std::endl;
    std::cerr << "shown";
}
}  // namespace shop

int main(int count, char **) {
    std::ios::sync_with_stdio(count == 1);
    shop::Cart cart;
    cart.add("tea", 4);
    try {
        cart.add("gin", -1);
    } catch (const std::exception &error) {
        std::cout << error.what();
    }
    shop::check(shop::Stock(), shop::Rebate());
    shop::show(std::cout, 12);
}
