<?xml version="1.0" encoding="UTF-8"?>
<!--
  The smallest enzymatic model.

    main:    x1, x2, x3 = 1, 2, 3     3*x1 [x3 ->] 2|x1 + 1|x2
      inner: y = 1                    2*y -> 2|y

  vesicle run examples/two-membranes.xml

  Expect x1 = 4, x2 = 5, x3 = 3 and y = 8 after the three steps. The outer program fires twice, and
  then x1 has outgrown its enzyme x3. The inner one has no enzyme, and doubles y in every step.
-->
<membraneSystem type="ENPS">
  <cycles>3</cycles>
  <membrane name="main">
    <region>
      <memory>
        <variable initialValue="1">x1</variable>
        <variable initialValue="2">x2</variable>
        <variable initialValue="3">x3</variable>
      </memory>
      <rulesList>
        <rule>
          <productionFunction>
            <math><apply><times/><cn>3</cn><ci>x1</ci></apply></math>
          </productionFunction>
          <enzyme>x3</enzyme>
          <repartitionProtocol>
            <repartitionVariable contribution="2">x1</repartitionVariable>
            <repartitionVariable contribution="1">x2</repartitionVariable>
          </repartitionProtocol>
        </rule>
      </rulesList>
    </region>
    <children>
      <membrane name="inner">
        <region>
          <memory>
            <variable initialValue="1">y</variable>
          </memory>
          <rulesList>
            <rule>
              <productionFunction>
                <math><apply><times/><cn>2</cn><ci>y</ci></apply></math>
              </productionFunction>
              <repartitionProtocol>
                <repartitionVariable contribution="2">y</repartitionVariable>
              </repartitionProtocol>
            </rule>
          </rulesList>
        </region>
      </membrane>
    </children>
  </membrane>
</membraneSystem>
