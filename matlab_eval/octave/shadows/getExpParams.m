function settings = getExpParams(id)
  % The settings file that every user of the toolkit rewrites. Everything is in the working folder.
  settings.gtDir = './';
  settings.name = 'method';
  settings.predFilename = './predictions.mat';
  settings.colorName = [0 0 0];
  settings.partNames = {'right ankle', 'right knee', 'right hip', 'left hip', 'left knee', 'left ankle', ...
    'right wrist', 'right elbow', 'right shoulder', 'left shoulder', 'left elbow', 'left wrist', ...
    'neck', 'top head', 'mean'};
end
