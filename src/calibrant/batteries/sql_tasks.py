"""Questions about a small invented shop, answered by queries that really run."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

SCHEMA = """\
CREATE TABLE customers (id INTEGER, name TEXT, city TEXT, age INTEGER);
CREATE TABLE products (id INTEGER, name TEXT, category TEXT, price REAL, stock INTEGER);
CREATE TABLE orders (id INTEGER, customer_id INTEGER, product_id INTEGER, quantity INTEGER, \
status TEXT);"""

_CUSTOMERS = "Ada Bram Cleo Dev Edda Finn Gita Hugo Ines Jun Kofi Lena Milo Nora".split()  # noqa: SIM905
_CITIES = ("Oslo", "Lima", "Oslo", "Cairo", "Perth", "Lima", "Oslo", "Quito")
_PRODUCTS = {
    "tools": ("hammer", "wrench", "drill", "saw"),
    "toys": ("kite", "puzzle", "robot"),
    "books": ("atlas", "novel"),
    "garden": ("hose", "rake", "shovel", "planter", "seeds"),
}
_STATUSES = ("shipped", "pending", "shipped", "returned", "shipped", "pending", "shipped")
_BUYER = "orders o JOIN customers c ON c.id = o.customer_id"
_BOUGHT = "orders o JOIN products p ON p.id = o.product_id"

_QUERIES = {
    "How many customers are there?": "count(*) FROM customers",
    "How many orders are there?": "count(*) FROM orders",
    "How many customers live in Oslo?": "count(*) FROM customers WHERE city = 'Oslo'",
    "List the names of the customers in Lima.": "name FROM customers WHERE city = 'Lima'",
    "In which city does Dev live?": "city FROM customers WHERE name = 'Dev'",
    "How old is Gita?": "age FROM customers WHERE name = 'Gita'",
    "What is the average age of the customers?": "avg(age) FROM customers",
    "Name the oldest customer.": "name FROM customers ORDER BY age DESC LIMIT 1",
    "List the names of the customers under 30.": "name FROM customers WHERE age < 30",
    "In how many different cities do customers live?": "count(DISTINCT city) FROM customers",
    "What is the price of the drill?": "price FROM products WHERE name = 'drill'",
    "What is the highest price of a product?": "max(price) FROM products",
    "Name the cheapest product.": "name FROM products ORDER BY price LIMIT 1",
    "List the names of the products in the category toys.": (
        "name FROM products WHERE category = 'toys'"
    ),
    "How many products cost more than 20?": "count(*) FROM products WHERE price > 20",
    "List the names of the products with no stock.": "name FROM products WHERE stock = 0",
    "What is the total stock of all products?": "sum(stock) FROM products",
    "What is the average price in the category garden?": (
        "avg(price) FROM products WHERE category = 'garden'"
    ),
    "Which category has the most products?": (
        "category FROM products GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    ),
    "What is the stock of all products worth, at their prices?": "sum(price * stock) FROM products",
    "How many orders have the status pending?": "count(*) FROM orders WHERE status = 'pending'",
    "What is the status of order 11?": "status FROM orders WHERE id = 11",
    "What is the total quantity of the shipped orders?": (
        "sum(quantity) FROM orders WHERE status = 'shipped'"
    ),
    "List the ids of the orders with a quantity of at least 5.": (
        "id FROM orders WHERE quantity >= 5"
    ),
    "List each status with its number of orders.": "status, count(*) FROM orders GROUP BY 1",
    "List each city with its number of customers.": "city, count(*) FROM customers GROUP BY 1",
    "How many orders did Cleo place?": f"count(*) FROM {_BUYER} WHERE c.name = 'Cleo'",
    "Name the customer who placed order 9.": f"c.name FROM {_BUYER} WHERE o.id = 9",
    "How many orders came from Oslo?": f"count(*) FROM {_BUYER} WHERE c.city = 'Oslo'",
    "Name the product of order 4.": f"p.name FROM {_BOUGHT} WHERE o.id = 4",
    "What total quantity of the product kite was ordered?": (
        f"sum(o.quantity) FROM {_BOUGHT} WHERE p.name = 'kite'"
    ),
    "What are the returned orders worth, at price times quantity?": (
        f"sum(p.price * o.quantity) FROM {_BOUGHT} WHERE o.status = 'returned'"
    ),
    "List the names of the customers with no order.": (
        "name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)"
    ),
    "List the names of the products that cost more than the average.": (
        "name FROM products WHERE price > (SELECT avg(price) FROM products)"
    ),
    "What is the second highest price of a product?": (
        "price FROM products ORDER BY price DESC LIMIT 1 OFFSET 1"
    ),
    "How many different products were ordered?": "count(DISTINCT product_id) FROM orders",
}

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_MOST_STEPS, _MOST_BYTES, _MOST_ROWS = 1_000_000, 10_000, 100
_SHOWN_ROWS, _SHOWN_CHARACTERS = 8, 400


class Outcome(NamedTuple):
    text: str
    """What the agent is shown."""
    rows: list[tuple[Any, ...]] | None = None


@dataclass(frozen=True)
class Task:
    question: str
    query: str

    def is_solved_by(self, outcome: Outcome) -> bool:
        """The right rows and no others, in any order of rows and columns, to two decimals."""
        return outcome.rows is not None and _bag(outcome) == _bag(execute(self.query))


TASKS = tuple(Task(question, f"SELECT {query}") for question, query in _QUERIES.items())


def execute(query: str) -> Outcome:
    """On a fresh copy in memory. A query can only read, and is stopped if it runs on."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(_shop())
        database.set_authorizer(_authorise)
        database.set_progress_handler(lambda: 1, _MOST_STEPS)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_BYTES)
        try:
            rows = database.execute(query).fetchmany(_MOST_ROWS)
        except (sqlite3.Error, ValueError) as error:
            return Outcome(f"Error: {error}")
    shown = str([list(row) for row in rows[:_SHOWN_ROWS]])[:_SHOWN_CHARACTERS]
    return Outcome(shown + " and more rows" * (len(rows) > _SHOWN_ROWS), rows)


def _authorise(action: int, _: str | None, function: str | None, *__: str | None) -> int:
    """Chance is refused too: a resumed run must see what the first one saw."""
    is_allowed = action in _READING and function not in ("random", "randomblob")
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _bag(outcome: Outcome) -> Counter[tuple[str, ...]]:
    return Counter(
        tuple(sorted(f"{v:.2f}" if isinstance(v, int | float) else repr(v) for v in row))
        for row in outcome.rows or ()
    )


@cache
def _shop() -> bytes:
    goods = [(name, category) for category, names in _PRODUCTS.items() for name in names]
    tables: dict[str, list[tuple[Any, ...]]] = {
        "customers": [
            (n, name, _CITIES[(n - 1) % 8], 19 + n * 17 % 47)
            for n, name in enumerate(_CUSTOMERS, 1)
        ],
        "products": [
            (n, *good, 2.5 + n * 13 % 41, n * 7 % 5 * (n + 2)) for n, good in enumerate(goods, 1)
        ],
        "orders": [
            (n, 1 + n * 5 % 11, 1 + n * 3 % 13, 1 + n * n % 7, _STATUSES[n % 7])
            for n in range(1, 41)
        ],
    }
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(SCHEMA)
        for name, rows in tables.items():
            places = ", ".join("?" * len(rows[0]))
            database.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
        database.commit()
        return database.serialize()
