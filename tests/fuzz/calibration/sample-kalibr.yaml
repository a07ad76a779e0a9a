cam0: &first
  camera_model: pinhole
  intrinsics: [300, 301, 322, 238]
  distortion_model: equidistant
  distortion_coeffs: [-0.03, 0.004, -0.001, 0.0002]
  resolution: [640, 480]
cam1: *first
