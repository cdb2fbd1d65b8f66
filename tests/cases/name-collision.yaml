bad:
  - {tools: [{name: a.b}, {name: a/b}], target: claude-code, severity: error}
good:
  - [{name: a.b}, {name: a.b}]
  # Without the server's name, what is cut out is not known.
  - target: gemini-cli
    tools:
      - name: reserve_a_seasonal_mooring_for_a_yacht_with_power_and_water_and_also_waste_pumping
      - name: reserve_a_seasonal_mooring_for_a_barge_with_power_and_water_and_also_waste_pumping
