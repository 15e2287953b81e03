<testsuite name="cart">
  <testcase classname="test_cart.CartTest" name="test_small"/>
  <testcase classname="test_cart.CartTest" name="test_large"><failure message="115 != 110"/></testcase>
  <testcase classname="test_cart.CartTest" name="test_unknown"/>
</testsuite>
