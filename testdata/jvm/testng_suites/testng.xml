<suite name="shop">
  <test name="first">
    <classes><class name="shop.FixturesTest"/></classes>
  </test>
  <test name="second">
    <classes><class name="shop.FixturesTest"/></classes>
  </test>
</suite>
