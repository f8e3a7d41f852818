"""What the paper compares with: DP3, SKIL, and its own backbone.

They run in the same fold loop, cell and motion checks as our policy. Each shipped one learned one
garment, from 1,000 sketches of towels or 1,250 of T-shirts, for longer than our policy spends on
that garment. SKIL had the first 400, since its vision model is slow. They are not told the creases,
and lack landmarks. DP3 and SKIL get those of our aids that apply to them:

- They have the garment's frame, its pose and size, and only the garment's points or pixels.
- They are told how many stages are done, and a further output says when the fold is over. A fold
  that outlasts the longest demonstration by half ends with `TIMEOUT`.
- Through a carry they keep their last view with empty hands, since sketches show no hanging cloth.
- They learn from mirrored and jittered demonstrations, by an absolute error and not a squared one.
- They get up to 24 draws when the executor would refuse a chunk, or a retry makes no Pick.

They differ from the published models in these ways:

- The U-Net's widths are 64, 80 and 96, where the small DP3 has 128, 256 and 384. A step then takes
  a quarter of the time on a CPU, and all the models ship in 40 MB.
- It sees one view of 256 points and not two, since the loop looks once, when the arms have settled.
  It denoises 16 actions in 10 DDIM steps, and 12 of them are run.
- The weights are those at the end of a cosine decay, which barely move, and not a moving average.
- SKIL fuses 24 keypoints that DINOv2-small finds. We had only an outline of its paper, and no code.
- The paper's backbone has 4 layers of width 128 and not 8 of 256, to be about the size of ours.
"""
