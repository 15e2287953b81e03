package shop

import kotlinx.coroutines.*

data class Line(val qty: Int, val tags: List<String> = emptyList())

fun Line.total(unitPrice: Int = 5) = qty * unitPrice

class Till {
    companion object {
        @JvmStatic fun total(qty: Int) = qty + 1
    }
}

suspend fun fetch(id: Int): Int {
    delay(1)
    println("resumed $id")
    yield()
    return id * 2
}

fun main() = runBlocking {
    Line(2).total()
    Till.total(7)
    (1..3).map { async(Dispatchers.Default) { fetch(it) } }.awaitAll()
    Unit
}
