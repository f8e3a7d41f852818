# A lab's own recipe, on which the policy never trained.
stages:
  - sleeves
  - {flap: left, at: 1/4}
  - {flap: right, at: 1/4}
  - {flap: bottom, at: 1/2}
