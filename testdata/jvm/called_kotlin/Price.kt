package shop

data class Line(val qty: Int, val price: Int = 5)

fun total(line: Line, discount: Int = 1) = line.copy(price = line.price - discount)
