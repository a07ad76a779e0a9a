%YAML:1.0

# The camera
Camera.fx: 500.0
Camera.fy: 510.0
Camera.cx: 319.5
Camera.cy: 230.0
Camera.k1: -0.2
Camera.k2: 0.05
Camera.p1: 0.001
Camera.p2: 0.002
Camera.k3: 0.01

Camera.width: 640
Camera.height: 480
Camera.fps: 30.0
Viewer.PointSize:2
Viewer.ViewpointF: 500
