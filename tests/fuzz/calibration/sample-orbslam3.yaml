%YAML:1.0

File.version: "1.0"
Camera.type: "PinHole"
Camera1.fx: 500.0
Camera1.fy: 510.0
Camera1.cx: 319.5
Camera1.cy: 230.0
Camera1.k1: -0.2
Camera1.k2: 0.05
Camera1.p1: 0.001
Camera1.p2: 0.002
Camera1.k3: 0.01

Camera.width: 640
Camera.height: 480
ORBextractor.nFeatures: 1000
