#include <stdexcept>

inline int total(int count) {
    if (count < 0) throw std::invalid_argument("negative");
    return count > 10 ? count * 9 : count * 10;
}
