from prices import with_discount

assert with_discount(200, 10) == 180, "10% off 200 should be 180"
print("ok")
