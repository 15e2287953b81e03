<aspectj>
  <aspects><aspect name="Weaving$EveryCall"/></aspects>
  <weaver options="-Xlint:ignore"/>
</aspectj>
