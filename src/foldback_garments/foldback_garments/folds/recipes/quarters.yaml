# In half, and in half again. A top's sleeves and hood go in first.
ways:
  - name: left-hem
    for: [top]
    stages:
      - sleeves
      - hood
      - &side {flap: left, at: [hem_left, hem_right, armpit_left, armpit_right]}
      - &hem {flap: bottom, at: [hem_left, hem_right, neck_left, neck_right]}
  - name: left-neck
    for: [top]
    stages:
      - sleeves
      - hood
      - *side
      - &neck {flap: top, at: [hem_left, hem_right, neck_left, neck_right]}
  - {name: hem-left, for: [top], stages: [sleeves, hood, *hem, *side]}
  - {name: neck-left, for: [top], stages: [sleeves, hood, *neck, *side]}

  - name: left-waist
    for: [pants]
    stages:
      - &leg
        flap: left
        at: [waist_left, waist_right]
        toward: [cuff_outer_left, cuff_outer_right]
      - bring: &waist [waist_left, waist_right, waist_right, waist_right]
        to: &cuff [cuff_outer_right, cuff_inner_right]
  - {name: left-cuffs, for: [pants], stages: [*leg, {bring: *cuff, to: *waist}]}
  - name: left-ends
    for: [pants]
    longer_than: 0.6
    stages:
      - *leg
      - [{bring: *waist, to: *cuff, part: 0.5, short: 0.03},
         {bring: *cuff, to: *waist, part: 0.5, short: 0.03}]

  - name: left-bottom
    for: [rectangle]
    stages:
      - &across {bring: [corner_3, corner_0], to: [corner_1, corner_2]}
      - &along {bring: &near [corner_0, corner_1], to: &far [corner_2, corner_3]}
  - {name: bottom-left, for: [rectangle], stages: [*along, *across]}
  - name: left-ends
    for: [rectangle]
    longer_than: 0.6
    stages:
      - *across
      - [{bring: *near, to: *far, part: 0.5, short: 0.03},
         {bring: *far, to: *near, part: 0.5, short: 0.03}]

  - {name: left-bottom, for: [other], stages: [{flap: left, at: 0.5}, {flap: bottom, at: 0.5}]}
  - {name: left-top, for: [other], stages: [{flap: left, at: 0.5}, {flap: top, at: 0.5}]}
  - {name: bottom-left, for: [other], stages: [{flap: bottom, at: 0.5}, {flap: left, at: 0.5}]}
  - {name: top-left, for: [other], stages: [{flap: top, at: 0.5}, {flap: left, at: 0.5}]}
  - name: left-ends
    for: [other]
    longer_than: 0.6
    stages: [{flap: left, at: 0.5}, [{flap: bottom, at: 0.23}, {flap: top, at: 0.23}]]
