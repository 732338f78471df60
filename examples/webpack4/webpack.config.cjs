const { join } = require('node:path');
const { EnvironmentPlugin } = require('webpack');

module.exports = {
  mode: 'production',
  entry: './src/main.js',
  plugins: [new EnvironmentPlugin({ LOOPSCOPE_URL: '' })],
  module: {
    rules: [
      {
        // Only the app's own code: Loopscope is ES5 already.
        include: join(__dirname, 'src'),
        loader: 'babel-loader',
        // Babel has no name for ES5, and this target gives it.
        options: { presets: [['@babel/preset-env', { targets: { ie: '11' } }]] },
      },
    ],
  },
};
