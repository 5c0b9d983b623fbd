<?xml version="1.0" encoding="UTF-8"?>
<!--
  e^x as the sum of x^n / n!, a term in each step.

    term -> 1|sum
    term * x / n -> 1|term
    x -> 1|x                               a production consumes what it reads, so x is put back
    n + 1 -> 1|n
    1 + 0 * term [tolerance ->] 1|done     fires once the enzyme exceeds |term|

  vesicle run examples/exponential.xml

  Expect sum = 2.71828182845905 after 20 steps, when the stop variable done ends the run.
  Set x from the command line for another power.
-->
<membraneSystem type="ENPS">
  <membrane name="series">
    <region>
      <memory>
        <variable initialValue="1" input="true">x</variable>
        <variable initialValue="0" output="true">sum</variable>
        <variable initialValue="1">term</variable>
        <variable initialValue="1">n</variable>
        <variable initialValue="1e-17">tolerance</variable>
        <variable initialValue="0" stop="true">done</variable>
      </memory>
      <rulesList>
        <rule>
          <productionFunction>
            <math><ci>term</ci></math>
          </productionFunction>
          <repartitionProtocol>
            <repartitionVariable contribution="1">sum</repartitionVariable>
          </repartitionProtocol>
        </rule>
        <rule>
          <productionFunction>
            <math><apply><div/><apply><times/><ci>term</ci><ci>x</ci></apply><ci>n</ci></apply></math>
          </productionFunction>
          <repartitionProtocol>
            <repartitionVariable contribution="1">term</repartitionVariable>
          </repartitionProtocol>
        </rule>
        <rule>
          <productionFunction>
            <math><ci>x</ci></math>
          </productionFunction>
          <repartitionProtocol>
            <repartitionVariable contribution="1">x</repartitionVariable>
          </repartitionProtocol>
        </rule>
        <rule>
          <productionFunction>
            <math><apply><add/><ci>n</ci><cn>1</cn></apply></math>
          </productionFunction>
          <repartitionProtocol>
            <repartitionVariable contribution="1">n</repartitionVariable>
          </repartitionProtocol>
        </rule>
        <rule>
          <productionFunction>
            <math><apply><add/><cn>1</cn><apply><times/><cn>0</cn><ci>term</ci></apply></apply></math>
          </productionFunction>
          <enzyme>tolerance</enzyme>
          <repartitionProtocol>
            <repartitionVariable contribution="1">done</repartitionVariable>
          </repartitionProtocol>
        </rule>
      </rulesList>
    </region>
  </membrane>
</membraneSystem>
