bad:
  - {tools: {name: water_bed, description: Irrigate a bed when its soil has dried out.}, options: {max_tokens: 8}}
good:
  - {tools: {name: water_bed, description: "Irrigate a bed.\n\nThe rest is loaded only with the tool."}, options: {max_tokens: 9}}
  - {tools: {name: water_bed, description: 当土壤变干的时候给花坛浇水。}, options: {max_tokens: 4}}
