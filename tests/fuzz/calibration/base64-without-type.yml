%YAML:1.0
---
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: f
   data: !!binary |\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\
      MWYgICAgICAgICAgICAgICAgICAgICAgAAD6QwAAAAAAwJ9DAAAAAAAA/0MAAGZD
      AAAAAAÄ¾¾¾¾¾¾¶A/
dist: !!opencv-matrix
   rows: 1
   cols: 5
   dt: f
   data: !!binary |
      MWYgICAgICAgICAgICAgICAgI/CAgICAgzcxMvs3MTD0AAAAAAAAAAAAAAAA=
