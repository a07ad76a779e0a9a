<?xml version="1.0"?>
<opencv_storage><imageSize>640 480</imageSize>
<cameraMatrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><data>500. 0. 319.5 0. 510. 230. 0. 0. 1.</data></cameraMatrix>
<distCoeffs><data>-0.2 0.05 0.001 0.002 0.01</data></distCoeffs></opencv_storage>
