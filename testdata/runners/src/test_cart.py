import ctypes

cart = ctypes.CDLL("./libcart.so")


def test_adds_up():
    cart.adds_up()


def test_low_stock():
    cart.low_stock()


def test_null_price():
    cart.null_price()
