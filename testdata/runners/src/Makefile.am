TESTS = adds_up low_stock must_abort null_price
XFAIL_TESTS = must_abort
