package shop

case class Item(name: String, qty: Int)

object Shop {
  def price(item: Item): Int = //? function: (Item{name="a", qty=3}) = 0, (Item{name="b", qty=12}) = 24
    if (item.qty > 10) item.qty * 2 else 0 //? branch item.qty() > 10: 1 true, 1 false

  def main(arguments: Array[String]): Unit = {
    val total = List(Item("a", 3), Item("b", 12)).map(price).sum //? local total: 24
    println(total)
  }
}
