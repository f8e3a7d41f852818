# The shop fold: each side in by a third, and then the strip in half.
ways:
  - name: left-right-bottom
    stages:
      - sleeves
      - hood
      - {flap: left, at: 1/3}
      - {flap: right, at: 1/3}
      - {flap: bottom, at: 1/2}
  - name: left-right-top
    stages:
      - sleeves
      - hood
      - {flap: left, at: 1/3}
      - {flap: right, at: 1/3}
      - {flap: top, at: 1/2}
  - name: left-right-ends
    longer_than: 0.8
    stages:
      - sleeves
      - hood
      - {flap: left, at: 1/3}
      - {flap: right, at: 1/3}
      - [{flap: bottom, at: 0.23}, {flap: top, at: 0.23}]
