<?xml version="1.0"?>
<opencv_storage>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>f</dt>
  <data type_id="binary">
    MWYgICAgICAgICAgICAgICAgICAgICAgAAD6QwAAAAAAwJ9DAAAAAAAA/0MAAGZD
    AAAAAAAAAAAAAIA/
    </data></camera_matrix>
<dist type_id="opencv-matrix">
  <rows>1</rows>
  <cols>5</cols>
  <dt>f</dt>
  <data type_id="binary">
    MWYgICAgICAgICAgICAgICAgICAgICAgzcxMvs3MTD0AAAAAAAAAAAAAAAA=
    </data></dist>
</opencv_storage>
