%YAML:1.0
---
image_width: 640
image_height: 480
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 500., 0., 319.5, 0., 510., 230., 0., 0., 1. ]
distortion_model: plumb_bob
fisheye_model: 0
distortion_coefficients: [ -0.2, 0.05, 0.001, 0.002, 0.01 ]
