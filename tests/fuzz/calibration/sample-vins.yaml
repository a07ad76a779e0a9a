%YAML:1.0
---
model_type: PINHOLE
camera_name: camera
image_width: 640
image_height: 480
distortion_parameters:
   k1: -2.0e-01
   k2: 5.0e-02
   p1: 1.0e-03
   p2: 2.0e-03
projection_parameters:
   fx: 5.0e+02
   fy: 5.1e+02
   cx: 3.195e+02
   cy: 2.3e+02
