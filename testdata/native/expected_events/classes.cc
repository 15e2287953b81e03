#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shop {
enum class Unit : unsigned char { Piece, Kilo };

struct Thing {
    explicit Thing(int id) : id(id) {} //? function: (7) = Thing{id=7}
    virtual ~Thing() {}
    int id;
};

class Item : public Thing {
  public:
    Item(std::string name, Unit unit) : Thing(7), name(name), unit(unit) {}
    //? function: ("a name that is too long for the object", Unit.Kilo=1) = Item{id=7, name="a name that is too long for the object", unit=Unit.Kilo=1}

    int price(int count) const { //? function: (3) = 21; callers: shop::total::<lambda>
        return unit == Unit::Kilo ? count * id : id; //? branch this->unit == Kilo: 1 true, 0 false
    }

  private:
    std::string name;
    Unit unit;
};

template <typename T> T twice(T value) { return value + value; }

int total(const Item &item, const std::vector<int> &counts) {
    int sum = 0;
    auto add = [&](int count) { sum += item.price(count); };
    for (int count : counts) { //? loop: 0 never, 1 once, 0 more; local count: 3
        add(count);
    }
    if (counts.size() > 2 || counts[0] == 3) { //? branch counts.size() > 2: 0 true, 1 false; branch counts[0] == 3: 1 true, 0 false
        sum = twice(sum);
    }
    return sum;
}
} // namespace shop

std::vector<std::string> words(std::string_view text) { //? function: ("ab") = vector["ab", ""]
    std::string word(text); //? local: "ab"
    return {word, ""};
}

void bytes(std::vector<unsigned char> a, std::vector<std::vector<double>> b) {}
//? function: (b"\x01\x02", vector[vector[1.5], vector[]]) = null

void maybe(std::optional<int> a, std::optional<int> b, std::unique_ptr<int> c) {}
//? function: (4, null, 9) = null
void small(std::array<short, 2> d, std::pair<int, bool> e, const std::map<int, int> &f) {}
//? function: (array[1, 2], pair{first=3, second=true}, map[+1]) = null

int main() {
    shop::Item item("a name that is too long for the object", shop::Unit::Kilo);
    words("ab");
    bytes({1, 2}, {{1.5}, {}});
    maybe(4, {}, std::make_unique<int>(9));
    small({1, 2}, {3, true}, {{1, 2}});
    return shop::total(item, {3}) != 42;
}
