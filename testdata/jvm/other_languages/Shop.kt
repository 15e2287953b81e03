package shop

data class Item(val name: String, val qty: Int)

fun total(items: List<Item>, unit: String = "kg"): Int {
    val large = items.filter { it.qty > 10 } //? branch it.getQty() > 10: 1 true, 1 false
    //? local large: ArrayList[Item{name="b", qty=12}]
    var sum = 0
    for (item in large) { //? loop: 0 never, 1 once, 0 more
        sum += item.qty //? local: 12
    }
    return if (unit == "kg") sum else 0 //? left: "kg"; return: 12
}

fun main() {
    println(total(listOf(Item("a", 3), Item("b", 12))))
}
