<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-stridescope">
    <comment>Stridescope session</comment>
    <glob pattern="*.stridescope"/>
  </mime-type>
  <mime-type type="application/x-stridepack">
    <comment>Stridescope session with its data</comment>
    <icon name="application-x-stridescope"/>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.stridepack"/>
  </mime-type>
  <mime-type type="application/x-npy">
    <comment>NumPy array</comment>
    <icon name="application-x-stridescope"/>
    <magic>
      <match type="string" offset="0" value="\223NUMPY"/>
    </magic>
    <glob pattern="*.npy"/>
  </mime-type>
  <mime-type type="application/x-npz">
    <comment>NumPy archive</comment>
    <icon name="application-x-stridescope"/>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.npz"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Safetensors file</comment>
    <icon name="application-x-stridescope"/>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-pytorch">
    <comment>PyTorch checkpoint</comment>
    <icon name="application-x-stridescope"/>
    <glob pattern="*.pt"/>
    <glob pattern="*.pth"/>
    <glob pattern="*.ckpt"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <icon name="application-x-stridescope"/>
    <magic>
      <match type="string" offset="0" value="GGUF"/>
    </magic>
    <glob pattern="*.gguf"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <icon name="application-x-stridescope"/>
    <glob pattern="*.onnx"/>
  </mime-type>
  <!-- Most systems define this type too. PNG and JPEG are left to the picture viewers. -->
  <mime-type type="application/x-hdf">
    <glob pattern="*.h5"/>
    <glob pattern="*.hdf5"/>
  </mime-type>
</mime-info>
